// Prints the millicores of each line, as Kubernetes reads it, or "bad".
package main

import (
	"bufio"
	"fmt"
	"os"

	"k8s.io/apimachinery/pkg/api/resource"
)

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if quantity, err := resource.ParseQuantity(lines.Text()); err == nil {
			fmt.Println(quantity.MilliValue())
		} else {
			fmt.Println("bad")
		}
	}
}
