"""Structured Streaming Skeleton features, as Zhao, Li, Pang, Sheng, Wang and Ye published them."""
