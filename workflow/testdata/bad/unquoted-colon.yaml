steps:
  - id: a
    do: Work
    check: 检查三点: 完整、正确、清楚
