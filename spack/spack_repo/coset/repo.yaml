repo:
  namespace: coset
  api: v2.2
