"""The compiled loop, its distribution and checkpoints, augmentation and calibration."""
