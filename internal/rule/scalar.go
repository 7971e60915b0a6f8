package rule

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value"
)

// exactIntegers is where float64, and so Pulumi's state, starts to round whole numbers.
const exactIntegers = 1 << 53

func (r *Rule) rewritesID() bool {
	return r.Kind == Rewrite && len(r.Path) == 1 && r.Path[0] == bridgestate.IDKey
}

// editScalar runs convert, split, enum and rewrite.
func (p *pass) editScalar(c *Change, n *node) (changed bool, err error) {
	r := c.Rule
	if r.rewritesID() && p.id != "" {
		id := r.rewrite(p.id)
		changed, p.id = id != p.id, id
	}
	if n.isNull() || value.IsUnknown(n.value) {
		return changed, nil
	}
	if n.isSealed() {
		p.look(n, c.From)
		return false, nil
	}
	before := n.value
	if n.encoded {
		before, _ = value.Unwrap(n.close())
	}
	after := before
	text, isString := before.V.(string)
	switch {
	case r.Kind == Convert:
		var problem string
		if after, problem = convert(before, r.Type); problem != "" {
			return false, &Error{
				Problem: fmt.Sprintf("%s cannot become a %s: %s", p.show(c.From, r.Path), r.Type, problem),
				Fix: "Correct the value with the previous provider version, or declare a `refresh` rule in place of " +
					r.Title() + ".",
			}
		}
	case !isString:
	case r.Kind == Rewrite:
		after = resource.NewProperty(r.rewrite(text))
	case r.Kind == Enum && !slices.Contains(r.Values, text):
		if i := slices.IndexFunc(r.Values, func(v string) bool { return strings.EqualFold(v, text) }); i >= 0 {
			after = resource.NewProperty(r.Values[i])
		}
	case r.Kind == Split && !p.read(c.From).IsArray():
		items := []resource.PropertyValue{}
		for part := range strings.SplitSeq(text, r.Separator) {
			if text != "" {
				items = append(items, resource.NewProperty(part))
			}
		}
		after = resource.NewProperty(items)
	}
	if after.DeepEquals(before) {
		return changed, nil
	}
	flattened := n.raw.isFlattened() && !after.IsArray() && !after.IsNull()
	p.replace(c.From, after)
	replaced, _ := p.find(c.From)
	replaced.raw.flattened = flattened
	return true, nil
}

func (r *Rule) rewrite(text string) string {
	match := r.Match.FindStringSubmatchIndex(text)
	if match == nil {
		return text
	}
	return string(r.Match.ExpandString(nil, r.Replace, text, match))
}

var decimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)

// convert returns v as another scalar type, or why that would lose something.
func convert(v resource.PropertyValue, to string) (converted resource.PropertyValue, problem string) {
	from := value.TypeOf(v)
	number, _ := value.Number(v)
	text, _ := v.V.(string)
	switch {
	case from == to:
		return v, ""
	case from == "string" && text == "":
		return resource.NewNullProperty(), ""
	case from == "number" && math.Abs(number) >= exactIntegers:
		return v, "it is 2^53 or more, so its last digits may be lost already"
	case from == "number" && to == "string":
		return resource.NewProperty(strconv.FormatFloat(number, 'f', -1, 64)), ""
	case from == "number" && (number == 0 || number == 1):
		return resource.NewProperty(number == 1), ""
	case from == "number":
		return v, "it is neither 0 nor 1"
	case from == "bool" && to == "string":
		return resource.NewProperty(strconv.FormatBool(v.BoolValue())), ""
	case from == "bool" && v.BoolValue():
		return resource.NewProperty(1.0), ""
	case from == "bool":
		return resource.NewProperty(0.0), ""
	case from == "string" && to == "bool":
		truth, err := strconv.ParseBool(text)
		if err != nil {
			return v, "it is neither true nor false"
		}
		return resource.NewProperty(truth), ""
	case from == "string":
		return parseNumber(text)
	}
	return v, "it is not a string, number or bool"
}

func parseNumber(text string) (converted resource.PropertyValue, problem string) {
	if whole, err := strconv.ParseInt(text, 10, 53); err == nil {
		return resource.NewProperty(float64(whole)), ""
	}
	const longest = 1000
	if len(text) > longest || !decimal.MatchString(text) {
		return converted, "it is not a decimal number"
	}
	number, _ := strconv.ParseFloat(text, 64) // out of range gives an infinity
	if math.Abs(number) >= exactIntegers {
		return converted, "it is 2^53 or more, so its last digits would be lost"
	}
	written, _ := new(big.Rat).SetString(text)
	kept, _ := new(big.Rat).SetString(strconv.FormatFloat(number, 'f', -1, 64))
	if written.Cmp(kept) != 0 {
		return converted, "it has more digits than a number keeps"
	}
	return resource.NewProperty(number), ""
}
