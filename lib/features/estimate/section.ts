import { paragraphs, type Section } from '../../core/document/document';
import type { View } from '../../core/document/view';

export const estimateSection = ({ rollout: { estimate } }: View): Section => ({
  title: 'Estimate',
  blocks: paragraphs(estimate && `Downtime: ${estimate.text}`),
});
