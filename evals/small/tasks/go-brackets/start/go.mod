module brackets

go 1.21
