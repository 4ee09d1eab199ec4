"""The certificate checker."""
