package python

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// reserved has the keywords of Python 2 and 3, all of which SDKs avoid.
var reserved = strings.Fields(`and as assert async await break class continue def del elif else except exec finally for
	from global if import in is lambda nonlocal not or pass print raise return try while with yield`)

// irregular has the names that SDKs were released with before their spelling of acronyms changed.
var irregular = map[string]string{
	"openXJsonSerDe":    "open_x_json_ser_de",
	"GetPublicIPs":      "get_public_i_ps",
	"GetUptimeCheckIPs": "get_uptime_check_i_ps",
}

// Spell writes a name as Pulumi's generator of Python SDKs does. The result is always an identifier.
func Spell(name string) string {
	if spelled, isIrregular := irregular[name]; isIrregular {
		return spelled
	}
	letters := []rune(name)
	isUpper := func(i int) bool { return i >= 0 && i < len(letters) && unicode.IsUpper(letters[i]) }
	var spelled []rune
	for i, letter := range letters {
		// An acronym's last capital starts the next word, unless a digit or a plural's "s" follows.
		endsAcronym := isUpper(i-1) && i+1 < len(letters) && !isUpper(i+1) && !unicode.IsDigit(letters[i+1]) && letters[i+1] != 's'
		startsWord := i > 0 && isUpper(i) && (!isUpper(i-1) || endsAcronym)
		if startsWord || i == 0 && unicode.IsDigit(letter) {
			spelled = append(spelled, '_')
		}
		if !unicode.IsLetter(letter) && !unicode.IsDigit(letter) {
			letter = '_'
		}
		spelled = append(spelled, unicode.ToLower(letter))
	}
	if slices.Contains(reserved, string(spelled)) {
		return string(spelled) + "_"
	}
	return string(spelled)
}

var (
	identifier  = regexp.MustCompile(`^[\pL_][\pL\p{Nd}_]*$`)
	underscores = regexp.MustCompile(`_+`)
)

// constantName is the name of an enum's constant.
func constantName(enum, name string) string {
	spelled := strings.ToUpper(Spell(name))
	if strings.HasPrefix(spelled, "_") {
		spelled = strings.ToUpper(Spell(enum)) + spelled
	}
	return underscores.ReplaceAllString(spelled, "_")
}

func hasCapital(name string) bool { return strings.ContainsFunc(name, unicode.IsUpper) }

func isClass(name string) bool { return strings.IndexFunc(name, unicode.IsUpper) == 0 }
