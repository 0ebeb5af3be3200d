steps: &all
  - *all
