"""What the black-box tests share: the real daemon, and a client that holds it to openapi.yaml."""
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
