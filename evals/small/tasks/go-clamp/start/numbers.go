package numbers

// Abs returns the distance of n from zero.
func Abs(n int) int {
	return max(n, -n)
}
