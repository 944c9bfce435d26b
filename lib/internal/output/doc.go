// Package output holds predictions and labels, and the spaces that they lie in.
//
// Every later stage handles an output as an any that holds the plain form of its
// [Type], so that none of them is compiled again for each pair of types. Package
// sp converts to and from the types that users see.
package output
