repo:
  namespace: lull
  api: v2.0
