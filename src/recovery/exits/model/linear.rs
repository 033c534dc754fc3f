//! Small symmetric positive definite matrices.

#[derive(Clone, Debug)]
pub(crate) struct Symmetric {
    size: usize,
    /// By rows; only the lower triangle is used.
    cells: Vec<f64>,
}

impl Symmetric {
    pub fn zeros(size: usize) -> Self {
        Self { size, cells: vec![0.0; size * size] }
    }

    /// Adds `weight · v vᵀ`.
    pub fn add_outer(&mut self, weight: f64, v: &[f64]) {
        for (i, row) in self.cells.chunks_exact_mut(self.size).enumerate() {
            let scaled = weight * v[i];
            row[..=i].iter_mut().zip(v).for_each(|(cell, v)| *cell += scaled * v);
        }
    }

    pub fn add_diagonal(&mut self, index: usize, value: f64) {
        self.cells[index * self.size + index] += value;
    }

    /// The `x` with `A x = b`, by Cholesky's method. A direction that the matrix says nothing
    /// about gets a tiny pivot, and so a huge variance, in place of a failure.
    pub fn solve(&self, b: &[f64]) -> Vec<f64> {
        let n = self.size;
        let mut l = self.cells.clone();
        for i in 0..n {
            for j in 0..=i {
                let rest = l[i * n + j] - (0..j).map(|k| l[i * n + k] * l[j * n + k]).sum::<f64>();
                l[i * n + j] = match i == j {
                    true => rest.max(1e-9 * self.cells[i * n + i]).max(1e-30).sqrt(),
                    false => rest / l[j * n + j],
                };
            }
        }
        let mut x = b.to_vec();
        for i in 0..n {
            x[i] = (x[i] - (0..i).map(|k| l[i * n + k] * x[k]).sum::<f64>()) / l[i * n + i];
        }
        for i in (0..n).rev() {
            x[i] = (x[i] - (i + 1..n).map(|k| l[k * n + i] * x[k]).sum::<f64>()) / l[i * n + i];
        }
        x
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solves_the_normal_equations_of_an_exact_fit() {
        let (mut matrix, mut b) = (Symmetric::zeros(3), [0.0; 3]);
        for row in [[1.0, 0.0, 0.0], [1.0, 2.0, 1.0], [1.0, 1.0, 3.0], [1.0, 5.0, 0.0]] {
            matrix.add_outer(2.0, &row);
            let y = 7.0 * row[0] - 2.0 * row[1] + 0.5 * row[2];
            b.iter_mut().zip(row).for_each(|(b, x)| *b += 2.0 * x * y);
        }
        for (x, expected) in matrix.solve(&b).into_iter().zip([7.0, -2.0, 0.5]) {
            assert!((x - expected).abs() < 1e-12);
        }
    }
}
