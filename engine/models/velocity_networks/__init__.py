"""The velocity networks of Fang and Wu's "Music Style Transfer", which read piano rolls."""
