// Package theory computes what the theorems speak of, where the distribution is
// known: Bayes decisions, excess risks and their rates, and the consistency and
// calibration of surrogate frameworks.
package theory
