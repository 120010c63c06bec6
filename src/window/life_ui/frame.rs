//! Lays out one frame: what the worker and the task have to say, the keys, the panels and the view.

use egui::{Context, Ui};

use super::dialogs::Dialog;
use super::panels::{
    BottomBar, ColourLegend, PasteBanner, PopulationGraph, StatusLine, TabBar, TopBar,
};
use super::state::LifeUi;
use super::tab::Tab;
use super::tasks::TaskKind;
use crate::view::render::Colouring;
use crate::window::actions::{Action, ViewOption};
use crate::window::theme::{self, colour};
use crate::window::worker::WorkerEvent;

impl LifeUi {
    /// Lays out one frame, and acts on its input.
    pub fn show(&mut self, ui: &mut Ui) {
        let context = &ui.ctx().clone();
        theme::apply(ui, &self.preferences.palette());
        self.hear_from_the_worker(context);
        self.hear_from_the_task();
        if let Some(file) = ui.input(|input| input.raw.dropped_files.first().cloned()) {
            self.open(file.path().into());
        }
        self.read_keys(context);
        self.task_label = self.task.label();
        self.show_panels(ui);
        let camera_in_the_status_line = self.tabs.shown().view.pane.camera.clone();
        // The view has whatever room the panels have left.
        let area = ui.available_rect_before_wrap();
        self.use_the_view(ui, area);
        // The banner counts the cells that the clip will lay.
        if let Some(floating) = &mut self.tools.floating {
            floating.prepared(self.tabs.state());
        }
        self.show_floating_panels(context, area);
        self.paint_the_view(ui, area);
        if self.tabs.shown().view.pane.camera != camera_in_the_status_line {
            context.request_repaint();
        }
        self.show_dialog(context);
        let saved = self.gallery.save_the_search_if_due();
        self.report(saved);
        self.preference_file.save(self.preferences.clone());
    }

    fn hear_from_the_worker(&mut self, context: &Context) {
        let worker = &mut self.tabs.shown_mut().worker;
        self.slow_activity = worker.slow_activity();
        for event in worker.poll() {
            match event {
                WorkerEvent::Error(error) => self.banner.tell_error(error),
                WorkerEvent::DeviceFailure(error) => self.requests.device_failure = Some(error),
                WorkerEvent::LoadFailure => self.requests.quit = true,
                WorkerEvent::ColouringRefused(error) => {
                    self.preferences.colouring = Colouring::State;
                    self.banner.tell_error(error);
                }
                WorkerEvent::Notes(notes) => self.banner.tell_notes(&notes),
                WorkerEvent::Clipboard(text) => context.copy_text(text),
                WorkerEvent::Picked(state) => self.tools.draw_state(state),
                WorkerEvent::WorldCopied(copy) => {
                    let started = self.task.use_copy(copy, self.host.selector.clone());
                    self.report_task(started);
                }
                WorkerEvent::SaveJob(job) => {
                    let started = self.task.use_save_job(job);
                    self.report_task(started);
                }
            }
        }
    }

    fn hear_from_the_task(&mut self) {
        if let Some(outcome) = self.task.take_outcome() {
            let used = outcome.and_then(|outcome| self.use_outcome(outcome));
            self.report_task(used);
        }
        let is_idle = !self.task.is_under_way() && self.dialog.is_none();
        if is_idle && let Some(target) = self.tabs.close_after_saving.take() {
            self.close(target);
        }
    }

    fn read_keys(&mut self, context: &Context) {
        let are_for_the_world =
            self.keyboard.begin_frame(context, self.dialog.as_ref().map(Dialog::title));
        // If a key opens a dialog, the keys after it wait for that dialog.
        while are_for_the_world && self.dialog.is_none() && !self.is_choosing_a_file() {
            let Some(intent) = self.keyboard.next_intent() else { break };
            self.carry_out_all(context, [intent]);
        }
        if self.keyboard.has_waiting_keys() && !self.is_choosing_a_file() {
            context.request_repaint();
        }
    }

    fn is_choosing_a_file(&self) -> bool {
        self.task.kind() == Some(TaskKind::ChoosingFile)
    }

    /// Shows the bars and panels around the view, from the window's edges inwards.
    fn show_panels(&mut self, ui: &mut Ui) {
        let pen = self.tools.pen(self.state().world.rule);
        let intents = TopBar { states: self.action_states(), pen }.show(ui);
        self.carry_out_all(ui.ctx(), intents);

        let is_enabled = self.action_states().is_enabled(Action::CloseTab);
        let intents = TabBar { tabs: &self.tabs, is_enabled }.show(ui);
        self.carry_out_all(ui.ctx(), intents);

        let status_line = StatusLine {
            state: self.state(),
            pane: &self.tabs.shown().view.pane,
            task: self.task_label.as_deref(),
            slow_activity: self.slow_activity,
            accent: colour(self.preferences.palette().accent),
        };
        let intents = BottomBar { states: self.action_states(), status_line }.show(ui);
        self.carry_out_all(ui.ctx(), intents);

        let intents = self.gallery.show(ui, self.tabs.state(), &self.preferences.palette());
        self.carry_out_all(ui.ctx(), intents);

        let intents =
            PopulationGraph { state: self.state(), preferences: &self.preferences }.show(ui);
        self.carry_out_all(ui.ctx(), intents);
    }

    /// Places the view, and lets the pointer work in it.
    fn use_the_view(&mut self, ui: &Ui, area: egui::Rect) {
        let Tab { worker, view, .. } = self.tabs.shown_mut();
        let has_a_new_grid = view.place(ui.ctx(), area, worker);
        if !self.tools.is_in_use() && !self.preferences.is_on(ViewOption::Follow) {
            view.keep_the_pattern_in_sight(worker);
        }
        if has_a_new_grid {
            self.tools.cancel_gesture();
        }
        let has_dialog = self.dialog.is_some();
        let was_pasting = self.tools.floating.is_some();
        match self.tools.handle_pointer(
            ui,
            area,
            has_dialog,
            view,
            worker,
            self.preferences.paste_mode,
        ) {
            Ok(false) => {}
            // Any message was about the clip that has now been pasted.
            Ok(true) if was_pasting && self.tools.floating.is_none() => {
                self.banner.dismiss_message()
            }
            Ok(true) => self.banner.dismiss_welcome(),
            Err(refusal) => {
                self.banner.dismiss_welcome();
                self.banner.tell_error(refusal);
            }
        }
    }

    /// Shows what floats over the view, which covers `area`.
    fn show_floating_panels(&mut self, context: &Context, area: egui::Rect) {
        let Tab { worker, view, .. } = self.tabs.shown();
        let intents = self.minimap.show(context, area, view, &worker.state, &self.preferences);
        self.carry_out_all(context, intents);

        let Tab { worker, view, .. } = self.tabs.shown();
        self.banner.note_edit_count(worker.state.edit_count);
        if self.dialog.is_none() {
            let paste = self.tools.floating.as_ref().map(|floating| PasteBanner {
                floating,
                mode: self.preferences.paste_mode,
                state: &worker.state,
            });
            let wants_counts = self.preferences.is_on(ViewOption::NeighbourCounts);
            let advice = self.banner.advice(wants_counts, view.can_show_neighbour_counts());
            let intents = self.banner.show(context, area, paste, &mut self.offer, advice);
            self.carry_out_all(context, intents);
        }

        let legend = ColourLegend {
            colouring: self.preferences.colouring,
            palette: self.preferences.palette().for_rule(self.state().world.rule),
            camera: &self.tabs.shown().view.pane.camera,
        };
        legend.show(context, area);
    }

    /// Takes the worker's newest frame, and paints it with whatever the tools have over it.
    fn paint_the_view(&mut self, ui: &Ui, area: egui::Rect) {
        let Tab { worker, view, .. } = self.tabs.shown_mut();
        if view.is_worth_drawing() {
            if self.preferences.is_on(ViewOption::Follow) {
                let can_follow = view.make_room_for_the_pattern(&worker.state);
                if !can_follow {
                    self.preferences.stop_following();
                }
            }
            view.take_frame(ui.ctx(), worker, &self.preferences, self.minimap.camera());
        }
        view.paint(ui, area, worker.state.world.rule, &self.preferences, self.slow_activity);
        self.tools.paint(
            &ui.painter_at(area),
            &view.pane,
            &worker.state,
            &self.preferences.palette(),
        );
    }

    fn show_dialog(&mut self, context: &Context) {
        let Some(dialog) = &mut self.dialog else { return };
        let has_task = self.task.is_under_way();
        if let Some(answer) = dialog.show(context, self.tabs.shown(), &self.host, has_task) {
            self.dialog = None;
            self.carry_out_all(context, [answer]);
        }
    }
}
