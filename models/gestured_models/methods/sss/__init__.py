"""The default method: SSS features of signed channels, one softmax over phases, decoded in order."""
