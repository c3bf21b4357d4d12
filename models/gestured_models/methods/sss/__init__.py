"""The default method: SSS costs and a pretrained encoder's state, a linear classifier, and a decoder."""
