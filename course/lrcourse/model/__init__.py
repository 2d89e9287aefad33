"""The course folder, its settings, and the types that all layers share."""
