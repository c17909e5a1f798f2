(** Sums, products, quotients and roots. *)

From Exact Require Import Doubles Invariant.

(** Note the rounding error of [z], whose size is at most [c]. *)
Ltac rounding z c := let H := fresh "E" in
  assert (H : Rabs z <= c) by bounds; pose proof (rnd_error _ _ H).

Lemma greatest_gain K x y tx ty : holds K x tx -> holds K y ty -> 1 <= Rmax (gain x) (gain y).
Proof. intros (_ & _ & G & _) _. pose proof (Rmax_l (gain x) (gain y)). lra. Qed.

Section Operands.
Variables (K : R) (x y : pair) (tx ty : R).
Hypotheses (HK : K <= 1.01) (Hx : holds K x tx) (Hy : holds K y ty).
Notation X := (Rabs (value x)).
Notation Y := (Rabs (value y)).
Notation errors := (rnd (rnd (error x + error y) + STEP)).
Notation gains := (Rmax (gain x) (gain y)).

(** * Sums *)

Let total := rnd (hi x + hi y).
Let rest := rnd (lost (hi x) (hi y) + rnd (lo x + lo y)).
Let h := rnd (total + rest).
Let l := fast_lost total rest.

Lemma sum_parts : Rabs (h + l - (value x + value y)) <= STEP / 2 * (X + Y) /\
  Rabs l <= T * Rabs (h + l).
Proof.
  operand HK Hx. operand HK Hy.
  destruct (any_two_sum total rest) as (A & B); try apply double_rnd. fold l in A, B. fold h in A.
  assert (Dh : Rabs (total + rest - h) <= u * Rabs (total + rest)).
  { rewrite Rabs_minus_sym. apply sum_error; try apply double_rnd. lra. }
  split.
  - rounding (hi x + hi y) (1.001 * (X + Y)). rounding (lo x + lo y) (T * (X + Y)).
    assert (R : Rabs (rest - (value x + value y - total)) <= 2.1 * u * T * (X + Y)).
    { unfold rest, total. rewrite two_sum by easy.
      rounding (hi x + hi y - rnd (hi x + hi y) + rnd (lo x + lo y)) (1.001 * T * (X + Y)).
      bounds. }
    assert (Rabs rest <= 1.01 * T * (X + Y)) by (unfold total in R; bounds). bounds.
  - pose proof (Rabs_pos (total + rest)).
    assert (C : Rabs (h + l - (total + rest)) <= 5 * u * Rabs (total + rest)) by bounds.
    apply abs_close in C. lra.
Qed.

Lemma sum_holds g c : in_range (rnd (h + l)) -> amplified g gains c ->
  X + Y <= (1 + / 2 ^ 45) * (c * Rabs (h + l)) ->
  holds (grown K) (Pair h l (rnd (h + l)) g errors) (tx + ty).
Proof.
  intros R A C. destruct sum_parts as (E & L).
  apply (binary c K x y tx ty); auto. { apply sum_shape; auto; apply double_rnd. }
  intros a b Ha Hb _ Bx By. pose proof (Rabs_pos (value x)). pose proof (Rabs_pos (value y)).
  apply (Rmult_le_compat_l (a + b + STEP)) in C; [| lra].
  assert (0 <= a * Y /\ 0 <= b * X /\ 0 <= a * X /\ 0 <= b * Y) by (clear - Ha Hb H H0; nra).
  bounds.
Qed.

Lemma add_positive : positive x -> positive y -> in_range (rnd (h + l)) ->
  let r := Pair h l (rnd (h + l)) gains errors in holds (grown K) r (tx + ty) /\ positive r.
Proof.
  unfold positive. intros Px Py R. destruct sum_parts as (E & _). pose proof (abs_between (h + l)).
  rewrite (Rabs_pos_eq (value x)), (Rabs_pos_eq (value y)) in E by lra. split; [| fields; bounds].
  apply (sum_holds _ 1); eauto using not_amplified, greatest_gain.
  rewrite (Rabs_pos_eq (value x)), (Rabs_pos_eq (value y)) by lra. bounds.
Qed.

Lemma add_signed sx sy : sx = Rabs (near x) -> sy = Rabs (near y) -> in_range (rnd (h + l)) ->
  let c := Rmax (rnd (rnd (sx + sy) / Rabs (rnd (h + l)))) 1 in
  holds (grown K) (Pair h l (rnd (h + l)) (rnd (gains * c)) errors) (tx + ty).
Proof.
  intros Sx Sy R c. apply (sum_holds _ c); auto. { apply amplify; eauto using greatest_gain.
  apply Rmax_r. }
  operand HK Hx. operand HK Hy. pose proof (rnd_positive (sx + sy) ltac:(lra)).
  destruct R as (R & _).
  pose proof (abs_close _ _ _ (sum_error h l _ (double_rnd _) (double_rnd _) (Rle_refl _))) as N.
  set (n := Rabs (rnd (h + l))) in *. set (q := rnd (sx + sy) / n) in *.
  assert (Q : rnd (sx + sy) = q * n) by (unfold q; field; lra).
  assert (C : 1 <= c /\ rnd q <= c) by (split; [apply Rmax_r | apply Rmax_l]). clearbody c q n.
  assert (Cq : q <= (1 + 2 * u) * c)
    by (destruct (Rle_dec q 1); [| pose proof (rnd_positive q)]; lra).
  assert (q * n <= (1 + 2 * u) * c * n) by (apply Rmult_le_compat_r; lra).
  assert (c * n <= c * ((1 + u) * Rabs (h + l))) by (apply Rmult_le_compat_l; lra). lra.
Qed.

(** * Products *)

Lemma product a b c d : halves x a b -> halves y c d ->
  let h := rnd (a * c) in let l := rnd (rnd (a * d) + rnd (b * near y)) in
  in_range (rnd (h + l)) ->
  let r := Pair h l (rnd (h + l)) gains errors in
  holds (grown K) r (tx * ty) /\ (0 < value x * value y -> positive r).
Proof.
  clear total rest h l. intros (Na & _ & Hb & Hab) (Nc & _ & Hd & Hcd) h l R r.
  operand HK Hx. operand HK Hy.
  assert (A : Rabs (a - value x) <= T * X) by bounds.
  assert (C : Rabs (c - value y) <= T * Y) by bounds.
  apply abs_close in A, C. assert (Ha : Rabs a <= 1.001 * X) by lra.
  pose proof (mul_le a c _ (1.001 * Y) Ha ltac:(lra)) as AC.
  pose proof (mul_le _ _ _ _ Ha Hd) as AD.
  pose proof (mul_le b (near y) _ (1.001 * Y) Hb ltac:(lra)) as BN.
  assert (XY : / 2 ^ 905 <= X * Y).
  { apply rnd_crude in AC, AD, BN. fold h in AC. assert (0 <= X * Y) by (apply Rmult_le_pos; lra).
    assert (Rabs l <= 2 * (T * 2 * (X * Y))) by (apply rnd_crude; bounds).
    assert (Rabs (rnd (h + l)) <= 2 * (3 * (X * Y))) by (apply rnd_crude; bounds). destruct R.
    lra. }
  assert (Eh : h = a * c).
  { apply rnd_exact, (narrow_double (26 + 26)); try easy. now apply narrow_mul.
    assert (0.9 * X * (0.9 * Y) <= Rabs a * Rabs c) by (apply Rmult_le_compat; lra).
    rewrite Rabs_mult. lra. }
  assert (E : Rabs (h + l - value x * value y) <= STEP * (X * Y) /\ Rabs l <= 0.7 * T * (X * Y)).
  { pose proof (mul_le _ _ _ _ Ha Hcd).
    pose proof (mul_le _ (near y - value y) _ _ Hb ltac:(eassumption)).
    pose proof (mul_le _ (value y) _ _ Hab (Rle_refl _)).
    pose proof (rnd_error _ _ AD). pose proof (rnd_error _ _ BN).
    rounding (rnd (a * d) + rnd (b * near y)) (0.68 * T * (X * Y)). rewrite Eh. unfold l. bounds. }
  rewrite <- Rabs_mult in E, XY. destruct E as (E & L). pose proof (abs_close _ _ _ E).
  split; [| unfold positive, r; fields; intros; rewrite (Rabs_pos_eq (_ * _)) in E by lra; bounds].
  apply (binary 1 K x y tx ty); eauto using not_amplified, greatest_gain.
  { apply sum_shape; auto; try apply double_rnd. lra. }
  intros p q Hp Hq Small Bx By. apply (relative (value x * value y)); auto. lra.
  rewrite Rabs_mult in *. pose proof (mul_le _ (value y) _ _ Bx (Rle_refl _)).
  pose proof (mul_le (value x) _ _ _ (Rle_refl _) By). pose proof (mul_le _ _ _ _ Bx By).
  assert (0 <= p * (X * Y) /\ 0 <= q * (X * Y)) by (split; apply Rmult_le_pos; lra).
  assert (p * (q * (X * Y)) <= / 2 ^ 48 * (q * (X * Y))) by (apply Rmult_le_compat_r; lra). bounds.
Qed.

(** * Quotients *)

Let Q := value x / value y.
Let ratio := rnd (near x / near y).
Let q := head ratio.
Let remainder c d := rnd (rnd (rnd (hi x - rnd (q * c)) + lo x) - rnd (q * d)).

Lemma first_quotient : value x = Q * value y /\ X = Rabs Q * Y /\ near y <> 0 /\
  Rabs (near x / near y - Q) <= 6.3 * u * Rabs Q.
Proof.
  operand HK Hx. operand HK Hy. assert (Z : value y <> 0 /\ near y <> 0).
  { split; intros Z; rewrite Z, Rabs_R0 in *; lra. }
  assert (E : value x = Q * value y) by (unfold Q; now field).
  assert (EX : X = Rabs Q * Y) by now rewrite <- Rabs_mult, <- E. repeat split; try easy.
  replace (_ - Q) with ((near x - Q * near y) / near y) by now field. apply div_le. easy.
  pose proof (mul_le Q (near y - value y) _ _ (Rle_refl _) ltac:(eassumption)).
  assert (Rabs Q * (0.999 * Y) <= Rabs Q * Rabs (near y)).
  { apply Rmult_le_compat_l. apply Rabs_pos. lra. }
  bounds.
Qed.

Lemma no_underflow c d : halves y c d -> finite ratio ->
  in_range (rnd (q + rnd (remainder c d / near y))) -> / 2 ^ 915 <= Rabs Q.
Proof.
  intros (_ & _ & Hd & Hcd) F (R & _). destruct first_quotient as (_ & EX & N & E).
  operand HK Hx. operand HK Hy. pose proof (abs_between Q).
  assert (Rabs ratio <= 2 * (1.1 * Rabs Q)) by (apply rnd_crude; bounds).
  destruct (head_spec ratio (double_rnd _) F) as (_ & _ & _ & B). fold q in B.
  assert (Hq : Rabs q <= 2.2 * Rabs Q) by lra.
  pose proof (rnd_crude _ _ (mul_le q c _ (1.1 * Y) Hq ltac:(bounds))).
  pose proof (rnd_crude _ _ (mul_le _ _ _ _ Hq Hd)).
  pose proof (rnd_crude (hi x - rnd (q * c)) (6 * X) ltac:(bounds)).
  pose proof (rnd_crude (rnd (hi x - rnd (q * c)) + lo x) (13 * X) ltac:(bounds)).
  assert (Rabs (remainder c d) <= 2 * (27 * X)) by (apply rnd_crude; bounds).
  assert (Rabs Q * (0.9 * Y) <= Rabs Q * Rabs (near y)) by (apply Rmult_le_compat_l; lra).
  pose proof (rnd_crude _ _ (div_le (remainder c d) (near y) (61 * Rabs Q) N ltac:(lra))).
  pose proof (rnd_crude (q + rnd (remainder c d / near y)) (125 * Rabs Q) ltac:(bounds)). lra.
Qed.

Lemma quotient_parts c d : halves y c d -> finite ratio -> / 2 ^ 915 <= Rabs Q ->
  let l := rnd (remainder c d / near y) in
  double q /\ narrow 26 q /\ Rabs (q + l - Q) <= STEP * Rabs Q /\ Rabs l <= T / 3 * Rabs (q + l).
Proof.
  clear l. intros (Nc & _ & Hd & Hcd) F LQ l. destruct first_quotient as (EQ & EX & N & E).
  operand HK Hx. operand HK Hy. pose proof (abs_between Q).
  assert (Er : Rabs (ratio - Q) <= 8 * u * Rabs Q).
  { unfold ratio. rounding (near x / near y) (1.1 * Rabs Q). bounds. }
  clear E. pose proof (abs_close _ _ _ Er).
  destruct (head_spec ratio (double_rnd _) F) as (Nq & Dq & B & _). fold q in Nq, Dq, B.
  specialize (B ltac:(lra)). assert (Eq : Rabs (q - Q) <= 0.26 * T * Rabs Q) by bounds. clear B Er.
  pose proof (abs_close _ _ _ Eq). assert (Hq : Rabs q <= 1.001 * Rabs Q) by lra.
  assert (Erem : Rabs (remainder c d - (Q - q) * value y) <= 3.3 * u * T * X).
  { unfold remainder. rewrite (rnd_exact (q * c)).
    - pose proof (mul_le _ _ _ _ Hq Hd) as QD. pose proof (mul_le _ _ _ _ Hq Hcd).
      pose proof (mul_le _ (value y) _ _ Eq (Rle_refl _)). pose proof (rnd_error _ _ QD).
      rounding (hi x - q * c) (1.61 * T * X). rounding (rnd (hi x - q * c) + lo x) (0.61 * T * X).
      rounding (rnd (rnd (hi x - q * c) + lo x) - rnd (q * d)) (0.27 * T * X). bounds.
    - apply (narrow_double (26 + 26)); try easy. now apply narrow_mul.
      assert (C : Rabs (c - value y) <= T * Y) by bounds. apply abs_close in C.
      assert (0.9 * Rabs Q * (0.9 * Y) <= Rabs q * Rabs c) by (apply Rmult_le_compat; lra).
      rewrite Rabs_mult. lra. }
  unfold l. generalize dependent (remainder c d). intros m _ Erem.
  assert (Em : Rabs (m / near y - (Q - q)) <= 4.3 * u * T * Rabs Q).
  { replace (_ - _) with ((m - (Q - q) * near y) / near y) by now field. apply div_le. easy.
    pose proof (mul_le _ (near y - value y) _ _ Eq ltac:(eassumption)).
    assert (Rabs Q * (0.999 * Y) <= Rabs Q * Rabs (near y)) by (apply Rmult_le_compat_l; lra).
    bounds. }
  rounding (m / near y) (0.27 * T * Rabs Q).
  assert (V : Rabs (q + rnd (m / near y) - Q) <= STEP * Rabs Q) by bounds.
  pose proof (abs_close _ _ _ V). repeat split; auto. bounds.
Qed.

Lemma quotient_error a b : 0 <= a -> 0 <= b <= / 2 ^ 48 ->
  Rabs (tx - value x) <= a * X -> Rabs (ty - value y) <= b * Y ->
  Rabs (tx / ty - Q) <= (1 + / 2 ^ 45) * (a + b) * Rabs Q.
Proof.
  intros Ha Hb Bx By. destruct first_quotient as (EQ & EX & _). operand HK Hy.
  pose proof (abs_close _ _ _ By). assert (b * Y <= / 2 ^ 48 * Y) by (apply Rmult_le_compat_r; lra).
  assert (N : ty <> 0) by (intros Z; rewrite Z, Rabs_R0 in *; lra).
  replace (_ - Q) with ((tx - Q * ty) / ty) by now field. apply div_le. easy.
  pose proof (mul_le Q _ _ _ (Rle_refl _) By). rewrite EX in Bx. pose proof (Rabs_pos Q).
  assert (P : 0 <= (a + b) * Rabs Q) by (apply Rmult_le_pos; lra).
  pose proof (Rmult_le_compat_l _ ((1 - / 2 ^ 48) * Y) (Rabs ty) P ltac:(lra)).
  pose proof (Rmult_le_pos _ Y P ltac:(lra)). bounds.
Qed.

Lemma quotient_positive v : Rabs (v - Q) <= STEP * Rabs Q -> positive x -> positive y -> 0 < v.
Proof.
  intros E Px Py. assert (0 < Q) by now apply Rdiv_lt_0_compat. rewrite (Rabs_pos_eq Q) in E by lra.
  bounds.
Qed.

Lemma quotient c d : halves y c d -> finite ratio ->
  let l := rnd (remainder c d / near y) in in_range (rnd (q + l)) ->
  let r := Pair q l (rnd (q + l)) gains errors in
  holds (grown K) r (tx / ty) /\ short r /\ (positive x -> positive y -> positive r).
Proof.
  clear l. intros H F l R r.
  destruct (quotient_parts c d H F (no_underflow c d H F R)) as (D & N & E & L). fold l in E, L.
  split; [| split]; [| easy | now apply quotient_positive].
  apply (binary 1 K x y tx ty); eauto using not_amplified, greatest_gain.
  - apply sum_shape; auto. apply double_rnd. pose proof (Rabs_pos (q + l)). lra.
  - intros a b **. apply (relative Q); auto. lra. apply quotient_error; auto; lra.
Qed.

Lemma quotient_by_exact c d m : exact y -> near x = rnd (value x) -> halves y c d ->
  finite ratio -> in_range ratio -> m = remainder c d ->
  let r := Pair q (rnd (m / near y)) ratio (gain x) (rnd (error x + STEP)) in
  holds (grown K) r (tx / ty) /\ short r /\ (positive x -> positive y -> positive r).
Proof.
  intros Ey Nx H F R -> r. pose proof (exact_value _ _ _ Hy Ey) as Ty. destruct Ey as (Ly & Ny & _).
  destruct first_quotient as (EQ & EX & N & _). operand HK Hx. pose proof (abs_between Q).
  assert (V : near y = value y) by lra.
  assert (E0 : Rabs (near x / near y - Q) <= u * Rabs Q).
  { replace (_ - Q) with ((near x - Q * near y) / near y) by now field. apply div_le. easy.
    rewrite V, <- EQ, Nx, Rmult_assoc, <- EX. apply sum_error; auto. lra. }
  assert (E1 : Rabs (ratio - Q) <= 2.1 * u * Rabs Q + tiny).
  { unfold ratio. rounding (near x / near y) (1.01 * Rabs Q). bounds. }
  assert (LQ : / 2 ^ 915 <= Rabs Q) by (apply abs_close in E1; destruct R; lra).
  destruct (quotient_parts c d H F LQ) as (D & Nq & E & L). pose proof (abs_close _ _ _ E).
  split; [| split]; [| easy | now apply quotient_positive].
  apply (unary 1 K x tx); auto using not_amplified.
  - apply shape; auto; try apply double_rnd; bounds.
  - intros a **. apply (relative Q); auto. rewrite <- (Rplus_0_r a).
    apply quotient_error; auto. lra. bounds.
Qed.

End Operands.

(** * Roots *)

Lemma root K x tx : K <= 1.01 -> holds K x tx -> positive x ->
  let root := rnd (sqrt (near x)) in let s := head root in
  let l := rnd (rnd (rnd (hi x - rnd (s * s)) + lo x) / rnd (s + root)) in
  finite root -> in_range (rnd (s + l)) ->
  let r := Pair s l (rnd (s + l)) (gain x) (rnd (error x + STEP)) in
  holds (grown K) r (sqrt tx) /\ positive r /\ short r.
Proof.
  intros HK Hx P root s l F R r. operand HK Hx. red in P. set (S := sqrt (value x)).
  assert (SS : S * S = value x) by (apply sqrt_sqrt; lra).
  assert (V : Rabs (value x) = S * S) by (rewrite Rabs_pos_eq; lra).
  assert (PS : / 2 ^ 451 <= S)
    by (rewrite <- (sqrt_square (/ 2 ^ 451)) by lra; apply sqrt_le_1_alt; lra).
  assert (Close : forall t a, 0 <= a < 1 -> Rabs (t - value x) <= a * Rabs (value x) ->
                  Rabs (sqrt t - S) <= a * S).
  { intros t a A B. rewrite V in B. apply Rabs_le_inv in B. clear - A B SS P PS.
    pose proof (sqrt_sqrt t ltac:(nra)). pose proof (sqrt_pos t). apply Rabs_le.
    split; apply Rnot_lt_le; intros C.
    - assert (sqrt t * sqrt t <= sqrt t * S) by nra. nra.
    - assert (sqrt t * S <= sqrt t * sqrt t) by nra. nra. }
  assert (Er : Rabs (root - S) <= 4.2 * u * S).
  { pose proof (Close (near x) (3.1 * u) ltac:(lra) ltac:(easy)). unfold root.
    rounding (sqrt (near x)) (1.01 * S). bounds. }
  destruct (head_spec root (double_rnd _) F) as (Ns & Ds & B & _). fold s in Ns, Ds, B.
  rewrite (Rabs_pos_eq root) in B by bounds. specialize (B ltac:(bounds)).
  assert (Es : Rabs (s - S) <= 0.26 * T * S) by bounds. clear B.
  pose proof (mul_le _ (s + S) _ (2.01 * S) Es ltac:(bounds)).
  assert (E : Rabs (s + l - S) <= STEP * S /\ Rabs l <= 0.3 * T * S).
  { unfold l. rewrite (rnd_exact (s * s)).
    2: { apply (narrow_double (26 + 26)); try easy. now apply narrow_mul.
         pose proof (abs_between (s * s)). bounds. }
    rounding (hi x - s * s) (1.53 * T * (S * S)).
    rounding (rnd (hi x - s * s) + lo x) (0.53 * T * (S * S)).
    rounding (s + root) (2.01 * S). set (m := rnd (rnd (hi x - s * s) + lo x)) in *.
    set (d := rnd (s + root)) in *.
    assert (Ed : Rabs (d - (s + S)) <= 6.3 * u * S) by bounds.
    assert (Pd : 1.99 * S <= d) by bounds.
    assert (Em : Rabs (m / d - (S - s)) <= 2 * u * T * S).
    { replace (_ - _) with ((m - (S - s) * d) / d) by (field; lra). apply div_le. lra.
      pose proof (mul_le _ _ _ _ Es Ed). rewrite (Rabs_pos_eq d) by lra.
      assert (S * (1.99 * S) <= S * d) by (apply Rmult_le_compat_l; lra). bounds. }
    rounding (m / d) (0.27 * T * S). bounds. }
  destruct E as (E & L). pose proof (abs_between (s + l)).
  split; [| unfold positive, short, r; fields; repeat split; auto; bounds].
  apply (unary 1 K x tx); auto using not_amplified. { apply sum_shape; auto. apply double_rnd.
  bounds. }
  intros a A Small B. apply (relative S); auto; rewrite (Rabs_pos_eq S) by lra; auto.
  pose proof (Close tx a ltac:(lra) B). assert (0 <= a * S) by (apply Rmult_le_pos; lra). lra.
Qed.
