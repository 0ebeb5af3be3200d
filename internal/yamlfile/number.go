package yamlfile

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/lazy"
)

const digits = "0123456789"

// decimal leaves out what else ParseFloat reads: NaN, Inf and hexadecimal.
var decimal = lazy.Regexp(`^[-+.\deE]+$`)

// Unbounded is the highest value of an Int that has no upper limit.
const Unbounded = math.MaxInt

// Int reads a decimal number from lowest to highest, quoted or not.
func (v Value) Int(fallback, lowest, highest int) int {
	n, err := strconv.Atoi(v.raw())
	switch {
	case v.Absent():
	case err == nil && n >= lowest && n <= highest:
		return n
	case highest == Unbounded:
		v.Mismatch(fmt.Sprintf("a whole number, %d or more", lowest), v.digitsHint())
	default:
		v.Mismatch(fmt.Sprintf("a whole number from %d to %d", lowest, highest), v.digitsHint())
	}
	return fallback
}

// digitsHint is for a number that is written as in prose: 5M, 128k or 5,000.
func (v Value) digitsHint() string {
	if text := v.raw(); strings.ContainsAny(text, digits) && strings.Trim(text, digits+"-.") != "" {
		return "write it in full, with digits only"
	}
	return ""
}

// Dollars reads an amount of US dollars that is not negative, quoted or not.
// It reports whether there was one.
func (v Value) Dollars() (float64, bool) {
	text := v.raw()
	amount, err := strconv.ParseFloat(text, 64)
	switch {
	case v.Absent():
	case strings.Contains(text, "$"):
		v.Mismatch("a plain number", "it is in US dollars already: leave out the $")
	case err != nil || !decimal().MatchString(text):
		v.Mismatch("a number of US dollars", "write it like 20 or 0.25")
	case math.Signbit(amount):
		v.Fail(v.name+" cannot be negative", "")
	default:
		return amount, true
	}
	return 0, false
}

// Duration reads a length of time, such as 90s or 1h30m, that is not negative.
func (v Value) Duration(fallback time.Duration) time.Duration {
	text := v.raw()
	d, err := time.ParseDuration(text)
	switch {
	case v.Absent():
	case text != "" && strings.Trim(text, digits+".") == "":
		v.Fail(v.name+" needs a unit", fmt.Sprintf("write %[1]ss for seconds or %[1]sm for minutes", shorten(text)))
	case err != nil:
		v.Mismatch("a length of time", "write it like 90s, 5m or 1h30m")
	case d < 0:
		v.Fail(v.name+" cannot be negative", "")
	default:
		return d
	}
	return fallback
}
