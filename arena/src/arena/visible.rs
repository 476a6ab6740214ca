//! Culling a pool for a view, and drawing what that sees.

use std::borrow::Borrow;
use std::ops::RangeBounds;

use wgpu::RenderPass;

use super::state::Arena;
use crate::cull::{Drawable, Mesh, View, Visible, record};
use crate::error::Result;
use crate::pool::Pool;
use crate::uniform::Uniform;

impl Arena {
    /// Culls `objects` for `view`, chooses their levels of detail, and groups them by key and mesh,
    /// for [`draw_visible`](Self::draw_visible). The next flush sends what has changed.
    ///
    /// The arena keeps the objects in draw order from the pool's changes, so nothing is sorted
    /// unless the view is [`back_to_front`](View::back_to_front). A large pool is culled by the
    /// GPU, if the device has `Features::INDIRECT_FIRST_INSTANCE`.
    ///
    /// Make the frame's changes to the pool before its first view. Pushing it again after a later
    /// change can end the earlier views, as it ends a [list](Self::push_list).
    ///
    /// ```
    /// # use {glam::{Mat4, Vec3}, uniform_arena::{Arena, Drawable, Id, Mesh, Pool, Sphere, Uniform, View}};
    /// # #[derive(Uniform)] struct Rock { position: Vec3, #[uniform(skip)] mesh: Id<Mesh> }
    /// # impl Drawable for Rock {
    /// #     type Key = ();
    /// #     fn key(&self) {}
    /// #     fn mesh(&self) -> Id<Mesh> { self.mesh }
    /// #     fn bounds(&self) -> Sphere { Sphere::new(self.position, 1.0) }
    /// # }
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let (mut arena, view_proj, eye) = (Arena::new(&device, &queue), Mat4::IDENTITY, Vec3::ZERO);
    /// let (mut rocks, mut meshes) = (Pool::new(), Pool::new());
    /// let mesh = meshes.insert(Mesh::indices(0..900, 0));
    /// rocks.insert(Rock { position: Vec3::X, mesh });
    ///
    /// let camera = View::new(view_proj.to_cols_array()).eye(eye);
    /// let visible = arena.push_visible(&rocks, &meshes, camera)?;
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`DeadMesh`](crate::Error::DeadMesh), [`BadMesh`](crate::Error::BadMesh) and
    /// [`BadBounds`](crate::Error::BadBounds), which name the object, whether or not it is in sight;
    /// [`BadView`](crate::Error::BadView); and those of [`push_list`](Self::push_list). After any of
    /// them, or a panic in [`Drawable`], no change is lost: put it right, and call again.
    pub fn push_visible<T: Uniform + Drawable>(
        &mut self,
        objects: &Pool<T>,
        meshes: &Pool<Mesh>,
        view: View,
    ) -> Result<Visible<T>> {
        self.catch_up();
        let Self { gpu, uploader, tracker, lists, scenes, .. } = self;
        let (len, script) = scenes.push((gpu, uploader, tracker, lists), objects, meshes, &view)?;
        Ok(Visible { list: self.last_list(len), script })
    }

    /// Draws what `visible` has of `keys`, with the pipeline of any [list](Self::list_layout) of `T`
    /// and the list at bind group `index`. Set the meshes' vertex and index buffers first, or in
    /// `set_state`.
    ///
    /// `set_state` runs once for each key, in rising order, before that key's draws. It may run for
    /// a key of which nothing is seen. From [back to front](View::back_to_front), it runs at each
    /// change of key.
    ///
    /// ```
    /// # use uniform_arena::{Arena, Drawable, Group, Result, Visible};
    /// fn draw<T: Drawable<Key = usize>>(
    ///     arena: &Arena, pass: &mut wgpu::RenderPass, visible: Visible<T>, materials: &[Group],
    /// ) -> Result<()> {
    ///     arena.draw_visible(pass, 2, visible, .., |pass, key| arena.bind_group(pass, 1, &materials[key]))
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// [`ExpiredList`](crate::Error::ExpiredList) or [`Foreign`](crate::Error::Foreign) unless this
    /// arena made `visible` in this frame, and the first error of `set_state`, which ends the draws.
    pub fn draw_visible<'pass, T: Drawable>(
        &self,
        pass: &mut RenderPass<'pass>,
        index: u32,
        visible: impl Borrow<Visible<T>>,
        keys: impl RangeBounds<T::Key>,
        mut set_state: impl FnMut(&mut RenderPass<'pass>, T::Key) -> Result<()>,
    ) -> Result<()> {
        let Visible { list, script } = *visible.borrow();
        let Some(list) = self.find_list(list)? else { return Ok(()) };
        let mut state = None;
        for steps in self.scenes.runs(script, &keys) {
            // From back to front, only keys that are left out may lie between two runs.
            if state.replace(steps[0].key) != Some(steps[0].key) {
                set_state(pass, steps[0].key)?;
            }
            self.note_list(pass, list)?;
            record(pass, index, list, &self.lists.turns, steps);
        }
        Ok(())
    }
}
