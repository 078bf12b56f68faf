//! Puts operators in postfix order by the shunting-yard method, which needs no recursion.

use super::tree::{Operator, Step};

#[derive(Default)]
pub struct Postfix {
    steps: Vec<Step>,
    waiting: Vec<Operator>,
}

impl Postfix {
    pub fn operand(&mut self, steps: impl IntoIterator<Item = Step>) {
        self.steps.extend(steps);
    }

    pub fn operator(&mut self, operator: Operator) {
        let binds_left = !matches!(operator, Operator::Power | Operator::Negate);
        let goes_first = |waiting: &mut Operator| binds_left && rank(*waiting) >= rank(operator);
        while let Some(waiting) = self.waiting.pop_if(goes_first) {
            self.steps.push(Step::Apply(waiting));
        }
        self.waiting.push(operator);
    }

    pub fn finish(mut self) -> Vec<Step> {
        self.steps
            .extend(self.waiting.into_iter().rev().map(Step::Apply));
        self.steps
    }
}

fn rank(operator: Operator) -> u8 {
    match operator {
        Operator::Add | Operator::Subtract => 0,
        Operator::Multiply | Operator::Divide | Operator::Remainder => 1,
        Operator::Negate => 2,
        Operator::Power => 3,
    }
}
