//! `--verify`: the last frame against one buffer per object, and that against arithmetic.

use anyhow::{Result, ensure};
use glam::{UVec2, Vec2, Vec3, vec2};

use super::Demo;
use super::stage::Stage;
use crate::canvas::Canvas;
use crate::options::Mode;
use crate::scene::{Scene, TestCard};

/// In steps of 1/255. Drivers round, and take square roots, in their own ways.
const TOLERANCE: f32 = 2.0;

impl<S: Scene> Demo<S> {
    pub(super) async fn verify(&mut self) -> Result<()> {
        let actual = self.stage.picture(&self.gpu, &self.canvas, None).await?;
        // Two pictures agree as well when the driver garbles both.
        self.verify_test_card(S::test_card()).await?;

        let world = self.scene.world_mut();
        let reference = Stage::<S>::new(&self.gpu, Mode::PerObject, None, &self.spares, world)?;
        let expected = reference.picture(&self.gpu, &self.canvas, None).await?;
        let wrong = actual.iter().zip(&expected).filter(|(a, b)| a != b).count();
        ensure!(
            wrong == 0,
            "{wrong} of {} pixels differ from the picture drawn from one buffer per object",
            actual.len()
        );
        Ok(())
    }

    async fn verify_test_card(&self, mut card: TestCard<S::Object>) -> Result<()> {
        let mode = self.options.settings.mode;
        let stage =
            Stage::<S>::new(&self.gpu, mode, self.options.cull, &self.spares, &mut card.world)?;
        let canvas = Canvas::new(&self.gpu, UVec2::splat(64));
        let picture = stage.picture(&self.gpu, &canvas, None).await?;
        for (place, color) in card.pixels {
            let at =
                ((Vec2::ONE + place * vec2(1.0, -1.0)) / 2.0 * canvas.size.as_vec2()).as_uvec2();
            let actual = picture[(at.y * canvas.size.x + at.x) as usize];
            let expected = (255.0 * color).round();
            ensure!(
                Vec3::from(actual.map(f32::from)).abs_diff_eq(expected, TOLERANCE),
                "the pixel at {at} of the test card is {actual:?}, and should be {expected}"
            );
        }
        Ok(())
    }
}
