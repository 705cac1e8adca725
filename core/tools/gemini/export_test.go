package gemini

// For the tests that use tooltest, which imports this package.

const Mark = mark

var Pattern, AsMatched = pattern, asMatched
