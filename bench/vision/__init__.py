"""The vision set: image and selection ops, and pipelines of them, from vision.lua."""
