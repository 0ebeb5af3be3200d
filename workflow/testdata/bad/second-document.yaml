steps: [{id: a, do: Work}]
---
steps: [{id: b, do: Work}]
