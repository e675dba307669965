package lomo

import "math"

const logBits = 10

var logTable = func() (table [1<<logBits + 1]float32) {
	for i := range table {
		table[i] = float32(math.Log1p(float64(i) / (1 << logBits)))
	}
	return table
}()

// fastLog interpolates ln x for a positive normal x, to float32's own accuracy.
func fastLog(x float32) float32 {
	const restBits = 23 - logBits
	bits := math.Float32bits(x)
	i := bits >> restBits & (1<<logBits - 1)
	rest := float32(int32(bits&(1<<restBits-1))) * (1.0 / (1 << restBits))
	return float32(int32(bits>>23)-127)*math.Ln2 + logTable[i] + rest*(logTable[i+1]-logTable[i])
}
