//! After the last frame: the screenshot, the check and the report.

use anyhow::Result;

use super::Demo;
use super::report::Report;
use crate::platform;
use crate::scene::Scene;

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
        Ok((
            self.canvas.size,
            self.stage.picture(&self.gpu, &self.canvas, Some(&self.panel)).await?,
        ))
    }
}
