"""What executes a model inside an image. Each runtime renders its share of the sources."""
