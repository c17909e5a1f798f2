(* One theorem for each row of probability.table, under the row's name and in the row's order.

   Each is stated as Vocabulary.v translates the row. Its arguments are the sort that [any] or
   [each] stands for (Sorts.v), the indices and the probability space, where the row uses them; the
   row's parameters; that those of type [int] are whole; and the row's premises. *)

From Coq Require Import Reals Lra List Classical.
From Exact Require Import Ranges Series Rearrangement Measurability Vocabulary Sorts.
From Exact Require Sample Hoeffding Chernoff.
Local Open Scope R_scope.

(** * Logic *)

Theorem true_intro : True.
Proof. easy. Qed.

Theorem and_intro (A B : Prop) : A -> B -> A /\ B.
Proof. easy. Qed.

Theorem and_left (A B : Prop) : A /\ B -> A.
Proof. easy. Qed.

Theorem and_right (A B : Prop) : A /\ B -> B.
Proof. easy. Qed.

Theorem excluded_middle (A : Prop) : A \/ ~ A.
Proof. apply classic. Qed.

Theorem not_elim (A : Prop) : A -> ~ A -> False.
Proof. easy. Qed.

Theorem exists_intro (T : Sort) (A : T -> Prop) (t : T) : given T (valid t) (A t -> some T A).
Proof. apply given_valid. rewrite some_iff. eauto. Qed.

Theorem exists_elim (T : Sort) (A : T -> Prop) (B : Prop) :
  some T A -> all T (fun k => ~ A k \/ B) -> B.
Proof. intros [k Ak]%some_among each. exact (guarded each k Ak). Qed.

Theorem congruence (T : Sort) (A : T -> Prop) (s t : T) :
  given T (valid s) (given T (valid t) (code s = code t -> A s -> A t)).
Proof. apply given_valid; intros _. apply given_valid. now intros _ ->%code_injective. Qed.

Theorem induction (A : R -> Prop) (a : R) :
  whole a -> A a -> (forall k, whole k -> ~ k >= a \/ ~ A k \/ A (k + 1)) ->
  forall k, whole k -> ~ k >= a \/ A k.
Proof.
  intros Ha base step. apply (whole_induction _ a Ha).
  - intros k [? | ->]; [left; lra | auto].
  - intros k Hk later%Rle_ge IH. specialize (step k Hk). tauto.
Qed.

Theorem indicator_of_true (A : Prop) : A -> indicator A = 1.
Proof. apply indicator_true. Qed.

Theorem indicator_of_false (A : Prop) : ~ A -> indicator A = 0.
Proof. apply indicator_false. Qed.

(** * Sums *)

Section Sums.
Variable T : Sort.
Implicit Types (G H : T -> Prop) (f g : T -> R) (t : T).

Theorem sum_zero G : sums_to (among T G) (fun _ => 0) 0.
Proof. apply sums_to_zero. Qed.

Theorem sum_add_mul G f (c : R) g :
  summable (among T G) f -> summable (among T G) g ->
  sums_to (among T G) (fun k => f k + c * g k) (sum (among T G) f + c * sum (among T G) g).
Proof. apply sums_to_add_mul. Qed.

Theorem sum_congr G f g :
  summable (among T G) g -> all T (fun k => ~ G k \/ f k = g k) ->
  sums_to (among T G) f (sum (among T G) g).
Proof. intros Hg same. exact (sums_to_congr _ f g Hg (guarded same)). Qed.

Theorem comparison G f g :
  summable (among T G) g ->
  all T (fun k => ~ G k \/ - g k <= f k) -> all T (fun k => ~ G k \/ f k <= g k) ->
  summable (among T G) f.
Proof. intros Hg low high. exact (summable_comparison _ f g Hg (guarded low) (guarded high)). Qed.

Theorem sum_le_sum G f g :
  summable (among T G) f -> summable (among T G) g -> all T (fun k => ~ G k \/ f k <= g k) ->
  sum (among T G) f <= sum (among T G) g.
Proof. intros Hf Hg below. exact (sum_mono _ f g Hf Hg (guarded below)). Qed.

Theorem sum_subset G H f :
  summable (among T H) f -> all T (fun k => ~ H k \/ f k >= 0) -> all T (fun k => ~ G k \/ H k) ->
  summable (among T G) f /\ sum (among T G) f <= sum (among T H) f.
Proof.
  intros Hf nonneg subset. apply sum_le_of_subset; [easy | | exact (guarded_subset subset)].
  intros k Hk. now apply Rge_le, (guarded nonneg).
Qed.

Theorem le_sum G f t : given T (valid t) (
  summable (among T G) f -> all T (fun k => ~ G k \/ f k >= 0) -> G t -> f t <= sum (among T G) f).
Proof.
  apply given_valid. intros Ht Hf nonneg Gt. apply term_le_sum; [easy | | now apply among_iff].
  intros k Gk. now apply Rge_le, (guarded nonneg).
Qed.

Theorem summable_abs G f : summable (among T G) f -> summable (among T G) (fun k => Rabs (f k)).
Proof. apply summable_parts. Qed.

Theorem sum_congr_guard G f H g :
  summable (among T H) g -> all T (fun k => indicator (G k) * f k = indicator (H k) * g k) ->
  sums_to (among T G) f (sum (among T H) g).
Proof.
  rewrite all_iff. intros Hg same.
  destruct (sum_guard_eq (among T G) f (among T H) g); [| split; tauto].
  intros k. generalize (same k) (among_iff T G k) (among_iff T H k).
  split_indicators; intuition lra.
Qed.

Theorem sum_single G f t : given T (valid t) (
  G t -> all T (fun k => ~ G k \/ code k = code t) -> sums_to (among T G) f (f t)).
Proof.
  apply given_valid. intros Ht Gt only. rewrite <- (Rplus_0_r (f t)).
  apply (sums_to_list _ f (t :: nil)).
  split; [repeat constructor; easy |]. split; [intros [<- | []]; now apply among_iff |].
  intros ->%(guarded only)%code_injective. now left.
Qed.

Theorem sum_whole G f :
  summable (among T G) f -> all T (fun k => ~ G k \/ floor (f k) = f k) ->
  floor (sum (among T G) f) = sum (among T G) f.
Proof.
  intros _ each. apply whole_iff_floor, whole_sum. intros k Gk.
  now apply whole_iff_floor, (guarded each).
Qed.

Lemma exchange_sorts (U : Sort) G (H : U -> Prop) (f : T -> U -> R) :
  all T (fun k => ~ G k \/ summable (among U H) (f k)) ->
  summable (among T G) (fun k => sum (among U H) (fun j => Rabs (f k j))) ->
  all U (fun j => ~ H j \/ summable (among T G) (fun k => f k j)) /\
  sums_to (among U H) (fun j => sum (among T G) (fun k => f k j))
    (sum (among T G) (fun k => sum (among U H) (f k))).
Proof.
  intros inner outer. destruct (exchange _ _ f (guarded inner) outer).
  split; [now apply guard | easy].
Qed.

Definition sum_exchange_indices (I : Indices) := exchange_sorts (indices I).

Definition sum_exchange_integers := exchange_sorts wholes.

(** * Finite sets and products *)

Let finite G := summable (among T G) (fun _ => 1).

Theorem summable_finite G f : finite G -> summable (among T G) f.
Proof. intros listed%finite_members. apply (sums_to_list _ f _ listed). Qed.

Theorem inf_finite G f : finite G -> some T G ->
  has_inf (among T G) f /\ some T (fun j => G j /\ f j = inf (among T G) f).
Proof.
  intros [l listed]%finite_of_summable_one [t Gt]%some_among.
  split; [now apply (has_inf_of_finite _ f t l) |].
  destruct (inf_of_finite _ f t l Gt listed) as (j & []%among_iff & ?). apply some_iff. eauto.
Qed.

Theorem count_eq_sum G : finite G -> count (among T G) = sum (among T G) (fun _ => 1).
Proof. reflexivity. Qed.

Theorem prod_empty G f : all T (fun k => ~ G k) -> prod (among T G) f = 1.
Proof.
  rewrite all_iff. intros empty. apply (prod_list _ f nil). split; [constructor |].
  intros k. rewrite among_iff. firstorder.
Qed.

Theorem prod_remove G H f t : given T (valid t) (
  finite G -> G t -> ~ H t ->
  all T (fun k => ~ H k \/ G k) -> all T (fun k => ~ G k \/ H k \/ code k = code t) ->
  prod (among T G) f = f t * prod (among T H) f).
Proof.
  apply given_valid. intros Ht few Gt fresh subset rest.
  pose proof (guarded_subset subset) as inside.
  apply prod_insert; [now apply (summable_subset _ _ _ few) | now rewrite among_iff |]. split.
  - intros Gk. destruct (guarded rest k Gk) as [| ?%code_injective]; [right | now left].
    now rewrite among_iff in *.
  - intros [-> |]; [now apply among_iff | auto].
Qed.

Theorem prod_congr G f g :
  finite G -> all T (fun k => ~ G k \/ f k = g k) -> prod (among T G) f = prod (among T G) g.
Proof.
  intros [_ listed]%finite_members same. apply product_congr. now intros k ?%listed%(guarded same).
Qed.

Theorem prod_le_prod G f g :
  finite G -> all T (fun k => ~ G k \/ 0 <= f k) -> all T (fun k => ~ G k \/ f k <= g k) ->
  0 <= prod (among T G) f <= prod (among T G) g.
Proof.
  intros [_ listed]%finite_members low high. apply product_le. intros k Gk%listed.
  exact (conj (guarded low k Gk) (guarded high k Gk)).
Qed.

Theorem prod_exp G f : finite G -> prod (among T G) (fun k => exp (f k)) = exp (sum (among T G) f).
Proof.
  intros listed%finite_members. rewrite (proj2 (sums_to_list _ f _ listed)). apply product_exp.
Qed.

End Sums.

Theorem sum_reindex (G : R -> Prop) (f : R -> R) (H : R -> Prop) (g : R -> R) (s c : R) :
  whole s -> whole c -> summable_int H g -> power s 2 = 1 ->
  (forall k, whole k -> ~ G k \/ H (s * k + c) /\ f k = g (s * k + c)) ->
  (forall k, whole k -> ~ H (s * k + c) \/ G k) ->
  summable_int G f /\ sum_int G f = sum_int H g.
Proof.
  rewrite power_two. intros Hs Hc Hg unit forth back.
  assert (sign : s = 1 \/ s = -1) by (destruct (Rle_dec 0 s); [left | right]; nra).
  assert (inverse : forall k, s * (s * k + c - c) = k)
    by (destruct sign as [-> | ->]; intros; ring).
  destruct (sums_to_bijection (fun k => s * k + c) (fun j =>
    s * (j - c)) (among_whole G) (among_whole H) g)
    as [moved same]; trivial.
  - destruct sign as [-> | ->]; intros; ring.
  - intros k. split; intros [Hk ?].
    + split; [auto using whole_plus, whole_mult | destruct (forth k Hk); tauto].
    + assert (Hj : whole k) by (rewrite <- inverse; auto using whole_minus, whole_mult).
      split; [easy | destruct (back k Hj); tauto].
  - unfold sum_int. rewrite <- same. apply sums_to_congr; [easy |]. intros k [Hk ?].
    destruct (forth k Hk); tauto.
Qed.

(** * Sums over a range of whole numbers *)

Theorem summable_range (a b : R) (f : R -> R) :
  whole a -> whole b -> summable_int (fun i => a <= i /\ i <= b) f.
Proof. apply range_summable. Qed.

Theorem sum_range_const (a b c : R) :
  whole a -> whole b -> a <= b + 1 ->
  sum_int (fun i => a <= i /\ i <= b) (fun _ => c) = (b - a + 1) * c.
Proof. apply range_sum_const. Qed.

Theorem sum_range_empty (a b : R) (f : R -> R) :
  whole a -> whole b -> b < a -> sum_int (fun i => a <= i /\ i <= b) f = 0.
Proof. intros _ _. apply sums_to_range_empty. Qed.

Theorem sum_range_first (a c b : R) (f : R -> R) :
  whole a -> whole c -> whole b -> c = a + 1 -> a <= b ->
  sum_int (fun i => a <= i /\ i <= b) f = f a + sum_int (fun i => c <= i /\ i <= b) f.
Proof. intros Ha _ Hb ->. now apply range_sum_first. Qed.

Theorem sum_range_last (a c b : R) (f : R -> R) :
  whole a -> whole c -> whole b -> b = c + 1 -> a <= b ->
  sum_int (fun i => a <= i /\ i <= b) f = sum_int (fun i => a <= i /\ i <= c) f + f b.
Proof.
  intros Ha Hc _ -> nonempty. rewrite (Rplus_comm _ (f _)).
  apply sums_to_range_succ; auto using range_summable.
Qed.

(** * Series *)

Theorem summable_rest (a c : R) (f : R -> R) :
  whole a -> whole c -> summable_int (fun j => j >= a) f -> summable_int (fun j => j >= c) f.
Proof. apply tail_summable. Qed.

Theorem sum_first (a c : R) (f : R -> R) :
  whole a -> whole c -> c = a + 1 -> summable_int (fun j => j >= a) f ->
  sum_int (fun j => j >= a) f = f a + sum_int (fun j => j >= c) f.
Proof. intros Ha Hc -> Hf. now apply sums_to_tail_first, (tail_summable a). Qed.

Theorem sum_le_of_partial_sums (a : R) (f : R -> R) (c : R) :
  whole a -> (forall j, whole j -> ~ j >= a \/ f j >= 0) ->
  (forall n, whole n -> ~ n >= a \/ sum_int (fun j => a <= j /\ j <= n) f <= c) ->
  summable_int (fun j => j >= a) f /\ sum_int (fun j => j >= a) f <= c.
Proof.
  intros Ha signs partial. assert (nonneg : forall j, tail a j -> 0 <= f j).
  { intros j Hj. now apply Rge_le, (guarded (T := integers) signs). }
  apply (sum_le_of_total_le _ _ _ nonneg). intros l [distinct guarded].
  destruct (run_covers a l Ha guarded) as [m covered]. pose proof (pos_INR m).
  assert (Hn : whole (a + INR m)) by auto using whole_plus, whole_INR.
  destruct (partial _ Hn) as [| small]; [lra |]. eapply Rle_trans, small. apply total_le_sum.
  - now apply range_summable.
  - intros j [? ?]. apply nonneg. split; [easy | lra].
  - split; [easy |]. intros j [? ?]%(covered m (le_n m))%in_run; [split; [easy | lra] | easy].
Qed.

Theorem sum_geometric (a r : R) :
  whole a -> 0 < r -> r < 1 ->
  summable_int (fun j => j >= a) (fun j => power r j) /\
  sum_int (fun j => j >= a) (fun j => power r j) = power r a / (1 - r).
Proof. intros. now apply geometric_series. Qed.

Theorem sum_telescoping :
  summable_int (fun j => j >= 1) (fun j => 1 / (j * (j + 1))) /\
  sum_int (fun j => j >= 1) (fun j => 1 / (j * (j + 1))) = 1.
Proof. exact telescoping_series. Qed.

Theorem sum_inverse_squares :
  summable_int (fun j => j >= 1) (fun j => 1 / power j 2) /\
  sum_int (fun j => j >= 1) (fun j => 1 / power j 2) = power PI 2 / 6.
Proof.
  rewrite power_two. destruct inverse_squares_series as [converges <-].
  apply sums_to_congr; [easy | intros; now rewrite power_two].
Qed.

Theorem one_le_rank (I : Indices) (t : I) : rank t >= 1.
Proof. apply rank_ge_one. Qed.

Theorem sum_rank (I : Indices) (f : R -> R) :
  summable_int (fun j => j >= 1) f -> (forall j, whole j -> ~ j >= 1 \/ f j >= 0) ->
  summable (fun _ : I => True) (fun k => f (rank k)) /\
  sum (fun _ : I => True) (fun k => f (rank k)) <= sum_int (fun j => j >= 1) f.
Proof.
  intros Hf nonneg. apply sum_le_of_injective; [apply rank_injective | | easy |].
  - split; [apply whole_rank | apply rank_ge_one].
  - intros j Hj. now apply Rge_le, (guarded (T := integers) nonneg).
Qed.

(** * Infima *)

Theorem inf_le (T : Sort) (G : T -> Prop) (f : T -> R) (t : T) :
  given T (valid t) (has_inf (among T G) f -> G t -> inf (among T G) f <= f t).
Proof. apply given_valid. intros. now apply inf_le_term, among_iff. Qed.

Theorem le_inf (T : Sort) (G : T -> Prop) (f : T -> R) (b : R) :
  some T G -> all T (fun k => ~ G k \/ b <= f k) -> has_inf (among T G) f /\ b <= inf (among T G) f.
Proof.
  intros nonempty%some_among below. exact (lower_bound_le_inf _ f b nonempty (guarded below)).
Qed.

Theorem exists_of_has_inf (T : Sort) (G : T -> Prop) (f : T -> R) :
  has_inf (among T G) f -> some T G.
Proof. now intros [?%some_among _]. Qed.

Theorem has_inf_range (a b : R) (f : R -> R) :
  whole a -> whole b -> a <= b -> has_inf_int (fun i => a <= i /\ i <= b) f.
Proof.
  intros Ha Hb nonempty.
  destruct (finite_of_summable_one _ (range_summable a b _ Ha Hb)) as [l listed].
  apply (has_inf_of_finite _ f a l); [split; [easy | lra] | exact listed].
Qed.

Theorem inf_range_attained (a b : R) (f : R -> R) :
  whole a -> whole b -> a <= b ->
  exists i, whole i /\ (a <= i /\ i <= b) /\ f i = inf_int (fun i => a <= i /\ i <= b) f.
Proof.
  intros Ha Hb nonempty.
  destruct (finite_of_summable_one _ (range_summable a b _ Ha Hb)) as [l listed].
  destruct (inf_of_finite (range a b) f a l) as (i & [Hi within] & least); [| easy | now exists i].
  split; [easy | lra].
Qed.

Theorem minimum_attained (I : Indices) (f : I -> R) (t : I) :
  summable (fun k => f k <= f t) (fun _ => 1) -> exists j, forall k, f j <= f k.
Proof. intros [l listed]%finite_of_summable_one. now apply (minimum_of_finite_sublevel f t l). Qed.

(** * Probability *)

Theorem probability_nonneg (Omega : Space) (E : Omega -> Prop) : P E >= 0.
Proof. apply Rle_ge, P_nonneg. Qed.

Theorem probability_le_one (Omega : Space) (E : Omega -> Prop) : P E <= 1.
Proof. apply P_le_one. Qed.

Theorem probability_false (Omega : Space) : P (fun _ : Omega => False) = 0.
Proof. apply P_false. Qed.

Theorem monotonicity (Omega : Space) (E F : Omega -> Prop) : (forall w, ~ E w \/ F w) -> P E <= P F.
Proof. intros subset. exact (P_mono E F (fun w => or_to_imply _ _ (subset w))). Qed.

Theorem probability_or (Omega : Space) (E F : Omega -> Prop) : P (fun w => E w \/ F w) <= P E + P F.
Proof. apply P_or_le. Qed.

Theorem one_le_add_not (Omega : Space) (E : Omega -> Prop) : P E + P (fun w => ~ E w) >= 1.
Proof. apply Rle_ge, one_le_P_add_not. Qed.

Theorem complement (Omega : Space) (E : Omega -> Prop) : event E -> P E + P (fun w => ~ E w) = 1.
Proof. apply P_add_not. Qed.

Theorem union_bound
    (T : CountableSort) (Omega : Space) (G : T -> Prop) (E : T -> Omega -> Prop) (g : T -> R) :
  summable (among T G) g -> all T (fun k => ~ G k \/ P (E k) <= g k) ->
  P (fun w => some T (fun k => G k /\ E k w)) <= sum (among T G) g.
Proof.
  intros Hg each.
  eapply Rle_trans, (union_bound_countable _ E g (countable_among T G) Hg (guarded each)).
  apply P_mono. intros w (k & ? & ? & ?)%some_iff. exists k. now rewrite among_iff.
Qed.

Theorem probability_of_tails (Omega : Space) (X : Omega -> R) (A : R -> Prop) (s : R) :
  random_variable X -> s >= 0 -> (forall x, ~ A x \/ P (fun w => X w <= x) <= s) ->
  P (fun w => A (X w)) <= s.
Proof.
  intros HX nonneg tails. apply (Chernoff.P_le_of_tails X); [easy | lra |].
  intros v. apply or_to_imply, tails.
Qed.

(** * Samples *)

Theorem sample_parameters (Omega : Space) (X : Omega -> R) (n a b m : R) :
  whole n -> sample X n a b m -> n >= 1 /\ a <= m /\ m <= b.
Proof.
  intros _ (size & -> & [positive ?]%Sample.sample_parameters).
  split; [exact (Rle_ge _ _ (le_INR 1 size positive)) | easy].
Qed.

Theorem sample_range (Omega : Space) (X : Omega -> R) (n a b m : R) :
  whole n -> sample X n a b m -> forall w, a <= X w /\ X w <= b.
Proof. intros _ (size & _ & HX). exact (Sample.sample_range _ _ _ _ _ HX). Qed.

Theorem hoeffding_upper (Omega : Space) (X : Omega -> R) (n a b m t : R) :
  whole n -> sample X n a b m -> a < b -> t >= 0 ->
  P (fun w => X w - m >= t) <= exp (-2 * n * power t 2 / power (b - a) 2).
Proof. intros _ (size & -> & HX). rewrite !power_two. now apply Hoeffding.hoeffding_upper. Qed.

Theorem hoeffding_lower (Omega : Space) (X : Omega -> R) (n a b m t : R) :
  whole n -> sample X n a b m -> a < b -> t >= 0 ->
  P (fun w => m - X w >= t) <= exp (-2 * n * power t 2 / power (b - a) 2).
Proof. intros _ (size & -> & HX). rewrite !power_two. now apply Hoeffding.hoeffding_lower. Qed.

Theorem hoeffding (Omega : Space) (X : Omega -> R) (n a b m t : R) :
  whole n -> sample X n a b m -> a < b -> t >= 0 ->
  P (fun w => Rabs (X w - m) >= t) <= 2 * exp (-2 * n * power t 2 / power (b - a) 2).
Proof. intros _ (size & -> & HX). rewrite !power_two. now apply Hoeffding.hoeffding. Qed.

(** * Measurability *)

Theorem measurable_number (Omega : Space) (x : R) : random_variable (fun _ : Omega => x).
Proof. apply random_const. Qed.

Theorem measurable_statement (Omega : Space) (A : Prop) : event (fun _ : Omega => A).
Proof. apply event_const. Qed.

Theorem measurable_sample (Omega : Space) (X : Omega -> R) (n a b m : R) :
  whole n -> sample X n a b m -> random_variable X.
Proof. intros _ (size & _ & HX). exact (Sample.random_sample _ _ _ _ _ HX). Qed.

Theorem measurable_unary (Omega : Space) (X : Omega -> R) :
  random_variable X ->
  random_variable (fun w => - X w) /\ random_variable (fun w => Rabs (X w)) /\
  random_variable (fun w => power (X w) 2).
Proof.
  intros HX; repeat split; auto using random_opp, random_abs.
  apply (random_ext _ _ (random_square X HX)); intros; now rewrite power_two.
Qed.

Theorem measurable_div (Omega : Space) (X : Omega -> R) (c : R) :
  random_variable X -> c <> 0 -> random_variable (fun w => X w / c).
Proof. intros HX _. now apply random_div. Qed.

Theorem measurable_binary (Omega : Space) (X Y : Omega -> R) :
  random_variable X -> random_variable Y ->
  random_variable (fun w => X w + Y w) /\ random_variable (fun w => X w - Y w) /\
  random_variable (fun w => X w * Y w) /\
  random_variable (fun w => Rmin (X w) (Y w)) /\ random_variable (fun w => Rmax (X w) (Y w)).
Proof. repeat split; auto using random_add, random_sub, random_mul, random_min, random_max. Qed.

Theorem measurable_relation (Omega : Space) (X Y : Omega -> R) :
  random_variable X -> random_variable Y ->
  event (fun w => X w < Y w) /\ event (fun w => X w <= Y w) /\
  event (fun w => X w > Y w) /\ event (fun w => X w >= Y w) /\
  event (fun w => X w = Y w) /\ event (fun w => X w <> Y w).
Proof.
  intros HX HY; unfold Rgt; repeat split; auto using event_lt, event_le, event_eq, event_not.
  apply (event_ext _ _ (event_le Y X HY HX)); intros; lra.
Qed.

Theorem measurable_not (Omega : Space) (E : Omega -> Prop) : event E -> event (fun w => ~ E w).
Proof. apply event_not. Qed.

Theorem measurable_connective (Omega : Space) (E F : Omega -> Prop) :
  event E -> event F -> event (fun w => E w /\ F w) /\ event (fun w => E w \/ F w).
Proof. auto using event_and, event_or. Qed.

Theorem measurable_quantifier (T : CountableSort) (Omega : Space) (E : T -> Omega -> Prop) :
  all T (fun k => event (E k)) ->
  event (fun w => some T (fun k => E k w)) /\ event (fun w => all T (fun k => E k w)).
Proof.
  rewrite all_iff. intros events. split.
  - apply (event_ext _ _ (event_exists_countable _ E (countable_sort T) events)). intros.
    now rewrite some_iff.
  - apply (event_ext _ _ (event_forall_countable _ E (countable_sort T) events)). intros.
    now rewrite all_iff.
Qed.

Theorem measurable_choice (T : CountableSort) (Omega : Space) (J : Omega -> T) (E : T -> Omega ->
  Prop) :
  given T (forall w, valid (J w)) (chosen T J -> all T (fun k => event (E k)) ->
  event (fun w => E (J w) w)).
Proof.
  apply given_values. rewrite all_iff. intros.
  apply (event_choice_countable valid); auto using countable_sort, chosen_event.
Qed.

Theorem measurable_member (T : CountableSort) (Omega : Space) (J : Omega -> T) (X : T -> Omega ->
  R) :
  given T (forall w, valid (J w)) (
    chosen T J -> all T (fun k => random_variable (X k)) -> random_variable (fun w => X (J w) w)).
Proof.
  apply given_values. rewrite all_iff. intros values HJ each c.
  apply (event_choice_countable valid (fun k w => X k w <= c));
    auto using countable_sort, chosen_event.
  intros k Hk. now apply each.
Qed.

Theorem measurable_function (Omega : Space) (X : Omega -> R) :
  random_variable X ->
  random_variable (fun w => exp (X w)) /\ random_variable (fun w => ln (X w)) /\
  random_variable (fun w => log2 (X w)) /\ random_variable (fun w => sqrt (X w)) /\
  random_variable (fun w => floor (X w)) /\ random_variable (fun w => ceil (X w)).
Proof.
  unfold log2, ceil. repeat split; auto using random_exp, random_ln, random_sqrt, random_floor.
  - now apply random_div, random_ln.
  - now apply random_opp, random_floor, random_opp.
Qed.

Theorem measurable_div_pow (Omega : Space) (X Y : Omega -> R) :
  random_variable X -> random_variable Y ->
  random_variable (fun w => X w / Y w) /\ random_variable (fun w => power (X w) (Y w)).
Proof. split; [now apply random_mul, random_inv | now apply random_power]. Qed.

Theorem measurable_binder
    (T : CountableSort) (Omega : Space) (H : T -> Prop) (G : T -> Omega -> Prop) (X : T -> Omega ->
    R) :
  all T (fun k => event (G k)) -> (forall w, all T (fun k => ~ G k w \/ H k)) ->
  all T (fun k => ~ H k \/ random_variable (X k)) ->
  random_variable (fun w => sum (among T (fun k => G k w)) (fun k => X k w)) /\
  random_variable (fun w => prod (among T (fun k => G k w)) (fun k => X k w)) /\
  random_variable (fun w => inf (among T (fun k => G k w)) (fun k => X k w)) /\
  random_variable (fun w => count (among T (fun k => G k w))).
Proof.
  rewrite all_iff. intros events inside each. set (K k w := among T (fun k => G k w) k).
  assert (forall k, among T H k -> event (K k)).
  { intros k [Hk _]%among_iff. apply (event_ext _ _ (events k Hk)). intros w. unfold K.
    rewrite among_iff. tauto. }
  assert (forall k w, K k w -> among T H k) by (intros k w; apply (guarded_subset (inside w))).
  pose proof (countable_among T H) as few. pose proof (guarded each). repeat split.
  - now apply (random_guarded_sum _ few K X).
  - now apply (random_guarded_prod _ few K X).
  - now apply (random_guarded_inf _ few K X).
  - apply (random_guarded_sum _ few K (fun _ _ => 1)); auto using random_const.
Qed.
