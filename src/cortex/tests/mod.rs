mod random;
pub mod unicorn;
