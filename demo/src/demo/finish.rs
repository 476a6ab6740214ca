//! After the last frame: the screenshot, the check against one buffer per object, and the report.

use anyhow::{Result, ensure};

use super::Demo;
use super::report::Report;
use super::stage::Stage;
use crate::options::Mode;
use crate::panel::Panel;
use crate::scene::Scene;
use crate::{canvas, platform};

impl<S: Scene> Demo<S> {
    /// Does what the options ask for after the last frame.
    pub async fn finish(mut self) -> Result<()> {
        platform::save_screenshot(&mut self).await?;
        let verified = if self.options.verify { Some(self.verify().await) } else { None };
        let report = Report::of(&self, verified.as_ref().map(Result::is_ok));
        let text =
            if self.options.json { serde_json::to_string(&report)? } else { report.to_string() };
        platform::print(&text)?;
        verified.unwrap_or(Ok(()))
    }

    /// The last frame as it was shown, but for the panel's figures, which now include it.
    #[cfg(not(target_arch = "wasm32"))]
    pub async fn screenshot(&mut self) -> Result<(glam::UVec2, Vec<[u8; 3]>)> {
        self.lay_out_panel()?;
        Ok((self.canvas.size, self.picture(&self.stage, Some(&self.panel)).await?))
    }

    pub(super) async fn verify(&mut self) -> Result<()> {
        let actual = self.picture(&self.stage, None).await?;
        let reference = Stage::new(&self.gpu, Mode::PerObject, &self.spares, &mut self.scene)?;
        let expected = self.picture(&reference, None).await?;
        let wrong = actual.iter().zip(&expected).filter(|(a, b)| a != b).count();
        ensure!(
            wrong == 0,
            "{wrong} of {} pixels differ from the picture drawn from one buffer per object",
            actual.len()
        );
        Ok(())
    }

    /// Draws from whatever the GPU holds now, uploading nothing.
    async fn picture(&self, stage: &Stage<S>, panel: Option<&Panel>) -> Result<Vec<[u8; 3]>> {
        ensure!(
            self.gpu.draws(),
            "there is no picture to verify or save without a graphics adapter"
        );
        let target = self.offscreen_target();
        let mut encoder = self.gpu.encoder();
        stage.draw(&mut encoder, &self.canvas, &target, panel)?;
        self.gpu.queue.submit([encoder.finish()]);
        canvas::read_pixels(&self.gpu, &target).await
    }
}
