"""The architectures of five published studies, each with its paper's preparation and training as defaults."""
