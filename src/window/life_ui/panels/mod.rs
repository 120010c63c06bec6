//! The bars and panels that lie around the view or float over it.
//!
//! Each is a type. Those with state of their own are fields of `LifeUi`, and the others are made afresh
//! in each frame from what they show. To add a panel, give it a `show` that returns the user's intents,
//! and call that from `LifeUi::show_panels`.

mod action_button;
mod banner;
mod bottom_bar;
mod colour_legend;
mod gallery;
mod gallery_panel;
mod gallery_search;
mod graph;
mod minimap;
mod object_card;
mod offer;
mod paste_banner;
mod status_line;
mod tab_bar;
mod top_bar;

pub use banner::Banner;
pub use bottom_bar::BottomBar;
pub use colour_legend::ColourLegend;
pub use gallery::Gallery;
pub use gallery_panel::GalleryPanel;
pub use graph::PopulationGraph;
pub use minimap::Minimap;
pub use offer::AutosaveOffer;
pub use paste_banner::PasteBanner;
pub use status_line::StatusLine;
pub use tab_bar::TabBar;
pub use top_bar::TopBar;
