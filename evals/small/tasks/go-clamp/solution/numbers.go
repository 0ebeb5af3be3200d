package numbers

// Abs returns the distance of n from zero.
func Abs(n int) int {
	return max(n, -n)
}

// Clamp returns the number nearest to n between two bounds, given in any order.
func Clamp(n, low, high int) int {
	return min(max(n, min(low, high)), max(low, high))
}
