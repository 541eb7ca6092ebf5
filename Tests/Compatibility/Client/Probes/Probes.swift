// The modules beside this one use every public symbol of release 1.0.0. They are compiled and never run.
// If one stops compiling, so does somebody's program: mend the library, and leave these as they are.

/// A typed `let` would not do, as it still compiles when an optional stops being one.
public func same<Value>(_ actual: Value.Type, _ released: Value.Type) {}

public func reads<Root, Value>(_ path: KeyPath<Root, Value>, as type: Value.Type) {}
public func writes<Root, Value>(_ path: WritableKeyPath<Root, Value>, as type: Value.Type) {}

public func isValue<Value: Hashable & Sendable>(_ type: Value.Type) {}
public func isComparable<Value: Comparable>(_ type: Value.Type) {}
public func isDescribed<Value: CustomStringConvertible>(_ type: Value.Type) {}
public func isError<Value: Error>(_ type: Value.Type) {}
public func isSendable<Value: Sendable>(_ type: Value.Type) {}
public func isClass<Value: AnyObject>(_ type: Value.Type) {}
