"""What a frozen model computes, and from which inputs."""
