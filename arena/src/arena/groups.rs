//! Setting a `Group`, and inserting the values that wait in one.

use std::borrow::Cow;

use super::state::Arena;
use crate::error::Result;
use crate::gpu::Pass;
use crate::group::{Group, wrong_per_draw};
use crate::store::Lifetime;
use crate::value::{Bindable, Shape, View};

impl Arena {
    /// Sets bind group `index` to a [`Group`], whose values are checked as [`bind`](Self::bind)
    /// checks its one.
    ///
    /// # Errors
    ///
    /// Those of `bind`, and [`Error::BadGroup`](crate::Error::BadGroup) for entries that do not fit
    /// the group's layout, or that date from before a [`rebuild`](Self::rebuild) on another device.
    /// In a browser's WebGPU, what only wgpu can see, such as a texture's format, goes to the
    /// device's error handler at the first bind, and is `BadGroup` from a later frame on.
    #[inline]
    pub fn bind_group(&self, pass: &mut impl Pass, index: u32, group: &Group) -> Result<()> {
        self.bind_group_with(pass, index, group, [])
    }

    /// Like [`bind_group`](Self::bind_group), with a value for each of the layout's
    /// [`per_draw`](crate::GroupLayoutBuilder::per_draw) entries. Each comes with its binding
    /// number, in any order.
    ///
    /// ```
    /// # use {glam::Mat4, uniform_arena::{Arena, Group}};
    /// fn draw(arena: &mut Arena, pass: &mut wgpu::RenderPass, material: &Group, models: &[Mat4]) -> uniform_arena::Result<()> {
    ///     for model in models {
    ///         let model = arena.push(model)?; // the buffer may grow here
    ///         arena.bind_group_with(pass, 1, material, [(3, &model)])?;
    ///         pass.draw(0..36, 0..1);
    ///     }
    ///     Ok(())
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// Those of `bind_group`. A value that is missing, not asked for or of another type is an
    /// [`Error::BadGroup`](crate::Error::BadGroup) too.
    #[inline]
    pub fn bind_group_with<const N: usize>(
        &self,
        pass: &mut impl Pass,
        index: u32,
        group: &Group,
        mut values: [(u32, &dyn Bindable); N],
    ) -> Result<()> {
        values.sort_unstable_by_key(|&(binding, _)| binding);
        let wanted = group.per_draw();
        let mut pairs = values.iter().zip(wanted);
        if wanted.len() != N || !pairs.all(|(it, (at, ty))| it.0 == *at && it.1.value_type().is(ty))
        {
            return Err(wrong_per_draw(group, &values));
        }
        let per_draw = values.map(|(_, value)| value.view());
        for value in group.values() {
            self.check_view(&value.view, || value.ty.clone())?;
        }
        for (view, (_, value)) in per_draw.iter().zip(values) {
            self.check_view(view, || value.value_type())?;
        }

        let (is_pass, current) = (pass.id().is_some(), self.buffers.expose());
        let is_all_current = !is_pass || !self.buffers.has_replaced();
        let built = match group.settled_in(current).filter(|_| is_all_current) {
            Some(built) => Cow::Borrowed(built),
            None => {
                group.build(&self.gpu, &per_draw, current, |view| self.showing(is_pass, view))?
            }
        };
        let own = group.values().iter().map(|value| (&value.view, &value.ty));
        let all = own.chain(per_draw.iter().zip(wanted.iter().map(|(_, ty)| ty)));
        self.note_binds(pass, index, all.map(|(view, ty)| (view, || ty.static_name())))?;
        pass.set_group(index, &built, &per_draw.each_ref().map(View::offset));
        Ok(())
    }

    /// Inserts the [pending](Group::pending) values of a group, which owns them from then on,
    /// together with every other group that is given them.
    ///
    /// # Errors
    ///
    /// Those of [`insert`](Self::insert). All the values are then still pending.
    pub fn insert_pending(&mut self, group: &mut Group) -> Result<()> {
        let mut inserted = Vec::new();
        let outcome = group.pending_values().try_for_each(|(binding, pending)| {
            let shape = Shape::uniform(pending.slot.len() as u64);
            let fill = |slot: &mut [u8]| slot.copy_from_slice(&pending.slot);
            let key =
                self.allocate(pending.ty.static_name(), shape, Lifetime::UntilRemoved, fill)?;
            inserted.push((binding, View::of_slot(key, shape), pending.ty.clone()));
            Ok(())
        });
        for (binding, view, ty) in inserted {
            if outcome.is_ok() {
                let owner = self.owners.add_for_groups(view.key.slot);
                group.set_value(binding, view, ty, Some(owner));
            } else {
                self.store.remove(view.key.slot);
            }
        }
        outcome
    }
}
