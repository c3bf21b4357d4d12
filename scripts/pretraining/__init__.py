"""Pretraining the encoder and the starter gestures' weights. Only this package needs PyTorch."""
