```yaml
steps: [{id: a, do: Work}]
```
