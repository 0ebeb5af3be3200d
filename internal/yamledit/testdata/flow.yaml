{
  "manual_step": ["b"],
  "steps": [
    # first
    {"id": "a", "do": "One"},  # one
    {"id": "b", "do": "Two", "on_fail": "a"},
    {
      "id": "c",
      "parallel": [{id: d, do: x}, {id: e, run: y},]
    }  # last
  ]
}
