mod interpret;
mod text;
mod verify;
