web: python -m matchmaker serve
