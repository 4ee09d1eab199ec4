"""Proofs that others can check without axkit."""
