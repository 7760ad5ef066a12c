"""The services in processes of their own, joined by Kafka."""
