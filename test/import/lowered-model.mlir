// A model may be compiled from its loop IR, but not without the signature that bufferize records.
// RUN: rm -rf %t && not tosa2c compile %s -o %t 2>&1 | FileCheck %s
// RUN: test ! -e %t

// CHECK: error: 'func.func' op needs a 'signature' that matches its buffers
func.func @main() attributes {input_count = 0} {
  return
}
