// RUN: tosa2c opt --symbol-dce %s | FileCheck %s --implicit-check-not=@dead

// CHECK: func.func @main
func.func @main() {
  call @called() : () -> ()
  return
}

// CHECK: func.func private @called
func.func private @called() attributes {app.fallback = [@named]} {
  return
}

// CHECK: func.func private @named
func.func private @named()

func.func private @dead_cycle() {
  call @dead_cycle() : () -> ()
  return
}
