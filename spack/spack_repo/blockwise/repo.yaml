repo:
  namespace: blockwise
  api: v2.0
