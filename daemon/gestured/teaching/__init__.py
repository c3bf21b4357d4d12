"""Teaching gestures: the lesson that gathers examples, and the library that keeps them."""
