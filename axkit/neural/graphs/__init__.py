"""What the classifiers of whole graphs share: batches, encoders and the choice of an epoch."""
