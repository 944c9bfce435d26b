// Package model joins the stages. A [Learner] takes data through its encoder and
// its scaling to a method of package learner, and the [Model] that it returns
// takes new inputs the same way.
package model
