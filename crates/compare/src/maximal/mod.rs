//! Estimators of the maximal correlation: the highest between any functions of x and of y.

mod ace;
mod kernel_cca;
mod smoother;

pub use ace::{Ace, AceFit};
pub use kernel_cca::KernelCca;
