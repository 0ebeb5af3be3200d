module text

go 1.21
