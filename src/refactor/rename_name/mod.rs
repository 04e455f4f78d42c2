//! `rename`: gives a frame or an animation a new name.

mod command;
mod references;
